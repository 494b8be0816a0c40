# A custom role that can scan and diagnose, and can change nothing.
# Untested against the real service.
#
#   gcloud iam roles create flotsamScanner --project PROJECT --file deploy/gcp/scanner.yaml
title: Flotsam scanner
description: Reads network endpoint groups and the backend services that use them.
stage: GA
includedPermissions:
  - compute.backendServices.list
  - compute.networkEndpointGroups.get
  - compute.networkEndpointGroups.list
  - compute.regionBackendServices.list
