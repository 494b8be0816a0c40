apiVersion: v2
name: flotsam
description: Watches a cluster for what its controllers leaked, and can sweep it.
type: application
version: 0.1.0
appVersion: 0.1.0
