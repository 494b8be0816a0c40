# A custom role that can also delete network endpoint groups.
# Untested against the real service.
#
#   gcloud iam roles create flotsamSweeper --project PROJECT --file deploy/gcp/sweeper.yaml
title: Flotsam sweeper
description: Reads and deletes network endpoint groups, and reads the backend services that use them.
stage: GA
includedPermissions:
  - compute.backendServices.list
  - compute.networkEndpointGroups.delete
  - compute.networkEndpointGroups.get
  - compute.networkEndpointGroups.list
  - compute.regionBackendServices.list
  - compute.zoneOperations.get
