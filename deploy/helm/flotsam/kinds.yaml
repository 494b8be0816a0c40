# What sweeper.kinds may name on each cloud.
aks:
  - azure-nic
  - azure-vm
  - azure-public-ip
  - azure-disk
  - azure-lb-frontend
  - azure-lb-rule
  - azure-lb-probe
  - azure-nsg-entry
  - azure-private-link-service
  - node-lease
gke:
  - svcneg
  - gce-neg
  - gce-forwarding-rule
  - gce-target-proxy
  - gce-url-map
  - gce-ssl-certificate
  - gce-backend-service
  - gce-target-pool
  - gce-health-check
  - gce-address
  - gce-firewall
  - gce-instance-group
  - gce-disk
  - node-lease
eks:
  - aws-eni
  - aws-instance
  - aws-volume
  - aws-load-balancer
  - aws-target-group
  - aws-security-group
  - node-lease
