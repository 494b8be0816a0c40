# A custom role that can scan and diagnose, and can change nothing.
# Untested against the real service.
#
#   gcloud iam roles create flotsamScanner --project PROJECT --file deploy/gcp/scanner.yaml
title: Flotsam scanner
description: Reads network endpoint groups, disks, load balancers and what holds them.
stage: GA
includedPermissions:
  - compute.addresses.get
  - compute.addresses.list
  - compute.backendServices.get
  - compute.backendServices.list
  - compute.disks.get
  - compute.disks.list
  - compute.firewalls.get
  - compute.firewalls.list
  - compute.forwardingRules.get
  - compute.forwardingRules.list
  - compute.globalAddresses.get
  - compute.globalAddresses.list
  - compute.globalForwardingRules.get
  - compute.globalForwardingRules.list
  - compute.healthChecks.get
  - compute.healthChecks.list
  - compute.httpHealthChecks.get
  - compute.httpHealthChecks.list
  - compute.instanceGroups.get
  - compute.instanceGroups.list
  - compute.instances.list
  - compute.networkEndpointGroups.get
  - compute.networkEndpointGroups.list
  - compute.packetMirrorings.list
  - compute.regionBackendServices.get
  - compute.regionBackendServices.list
  - compute.regionHealthChecks.get
  - compute.regionHealthChecks.list
  - compute.regionSslCertificates.get
  - compute.regionSslCertificates.list
  - compute.regionTargetHttpProxies.get
  - compute.regionTargetHttpProxies.list
  - compute.regionTargetHttpsProxies.get
  - compute.regionTargetHttpsProxies.list
  - compute.regionTargetTcpProxies.list
  - compute.regionUrlMaps.get
  - compute.regionUrlMaps.list
  - compute.routes.list
  - compute.serviceAttachments.list
  - compute.sslCertificates.get
  - compute.sslCertificates.list
  - compute.subnetworks.get
  - compute.targetHttpProxies.get
  - compute.targetHttpProxies.list
  - compute.targetHttpsProxies.get
  - compute.targetHttpsProxies.list
  - compute.targetPools.get
  - compute.targetPools.list
  - compute.targetSslProxies.list
  - compute.targetTcpProxies.list
  - compute.urlMaps.get
  - compute.urlMaps.list
