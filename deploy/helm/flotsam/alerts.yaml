# A Prometheus rule file, which the chart also wraps in a PrometheusRule. See docs/metrics.md.
# Each rule leaves out the labels of the pod, so that a restart neither starts nor ends an alert.
groups:
  - name: flotsam
    rules:
      - alert: FlotsamLeakGrowing
        # The baseline counts what may be an orphan too, and leaves out the times when the kind could not be examined.
        # Otherwise old orphans would look new each time that they came back into sight.
        expr: |
          max by (cluster, kind) (flotsam_resources{verdict="orphan"})
          -
          min_over_time(
            max by (cluster, kind) (
              sum without (verdict) (flotsam_resources{verdict=~"orphan|unknown"}) + flotsam_resources_in_grace
              and flotsam_kind_examined == 1
            )[3h:1m]
          )
          >= 3
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.cluster }} has gained {{ $value }} orphans of kind {{ $labels.kind }} within 3 hours.'
          description: 'Run "flotsam diagnose" for the cause, and "flotsam sweep --kind {{ $labels.kind }}" to delete them.'

      - alert: FlotsamReviewGrowing
        # For the kinds whose leaks no sweep takes. The baseline is made as above, and reaches back beyond a disk's 24 hours of grace.
        expr: |
          max by (cluster, kind) (
            sum without (verdict) (
              flotsam_resources{verdict=~"review|blocked", kind=~"azure-disk|aws-volume|gce-disk|aws-load-balancer"}
            )
          )
          -
          min_over_time(
            max by (cluster, kind) (
              sum without (verdict) (flotsam_resources{verdict=~"review|blocked|unknown"}) + flotsam_resources_pending
              and flotsam_kind_examined == 1
            )[2d:5m]
          )
          >= 3
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.cluster }} has gained {{ $value }} abandoned resources of kind {{ $labels.kind }} within 2 days.'
          description: 'No sweep deletes these. Run "flotsam scan --kind {{ $labels.kind }}" to review them.'

      - alert: FlotsamSubnetNearlyFull
        expr: min by (cluster, subnet, subnet_id) (flotsam_subnet_free_addresses and flotsam_subnet_nearly_full == 1)
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: 'Subnet {{ $labels.subnet }} of {{ $labels.cluster }} is nearly full, with {{ $value }} free addresses.'
          description: 'Run "flotsam subnets" to see what holds the rest, and what a sweep would free.'

      - alert: FlotsamBlind
        # The range bridges the pauses of a pod that keeps restarting.
        expr: max by (cluster) (max_over_time(flotsam_scan_complete[10m])) == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: 'Flotsam cannot see all of {{ $labels.cluster }}, so leaks may go unreported.'
          description: 'flotsam_gap_open names what cannot be read. Run "flotsam doctor" as the watcher for the fix.'

      - alert: FlotsamBlindToSubnet
        # A subnet that its cloud does not count has no such series, since nobody could mend that.
        expr: max by (cluster, subnet, subnet_id) (flotsam_subnet_readable) == 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: 'Flotsam cannot tell how full subnet {{ $labels.subnet }} of {{ $labels.cluster }} is.'
          description: 'Run "flotsam subnets" as the watcher for the cause and the fix.'

      - alert: FlotsamAbsent
        # absent() alone would miss one cluster of several.
        expr: |
          (group by (cluster) (max_over_time(flotsam_scan_complete[1d])) unless on (cluster) flotsam_scan_complete)
          or on () absent(flotsam_scan_complete)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: 'Flotsam reports nothing for {{ or $labels.cluster "any cluster" }}, so leaks go unreported.'
          description: 'Check that "flotsam watch --metrics" runs, and that Prometheus scrapes it.'
