# Unit tests of the alert rules: promtool test rules test/deploy/alerts.promtool.yaml
rule_files: [../../deploy/helm/flotsam/alerts.yaml]
tests:
  - name: a burst of leaks fires once it outlasts its grace, and ends with the sweep
    interval: 1m
    input_series:
      - {
          series: &orphans 'flotsam_resources{cluster="prod",pod="a",kind="azure-nic",verdict="orphan"}',
          values: 2x34 42x19 0x20,
        }
      - {
          series: &unknown 'flotsam_resources{cluster="prod",pod="a",kind="azure-nic",verdict="unknown"}',
          values: 0x75,
        }
      - { series: &grace 'flotsam_resources_in_grace{cluster="prod",pod="a",kind="azure-nic"}', values: 0x29 40x4 0x40 }
      - { series: &examined 'flotsam_kind_examined{cluster="prod",pod="a",kind="azure-nic"}', values: 1x75 }
    alert_rule_test:
      - { eval_time: 39m, alertname: FlotsamLeakGrowing }
      - eval_time: 41m
        alertname: FlotsamLeakGrowing
        exp_alerts:
          - exp_labels: { cluster: prod, kind: azure-nic, severity: warning }
            exp_annotations:
              summary: prod has gained 40 orphans of kind azure-nic within 3 hours.
              description: Run "flotsam diagnose" for the cause, and "flotsam sweep --kind azure-nic" to delete them.
      - { eval_time: 56m, alertname: FlotsamLeakGrowing }

  - name: a slow leak fires, and so does one that grew during a gap
    interval: 1m
    input_series:
      - { series: *orphans, values: 0x39 1x39 2x39 3x20 }
      - { series: *unknown, values: 0x140 }
      - { series: *grace, values: 0x140 }
      - { series: *examined, values: 1x140 }
      - { series: 'flotsam_resources{cluster="eu",kind="aws-eni",verdict="orphan"}', values: 10x59 0x59 30x20 }
      - { series: 'flotsam_resources_in_grace{cluster="eu",kind="aws-eni"}', values: 0x140 }
      - { series: 'flotsam_kind_examined{cluster="eu",kind="aws-eni"}', values: 1x59 0x59 1x20 }
    promql_expr_test:
      - expr: &firing count by (alertname, cluster) (ALERTS{alertstate="firing",alertname!="FlotsamAbsent"})
        eval_time: 130m
        exp_samples:
          - { labels: '{alertname="FlotsamLeakGrowing",cluster="prod"}', value: 1 }
          - { labels: '{alertname="FlotsamLeakGrowing",cluster="eu"}', value: 1 }

  - name: a busy, healthy cluster with old orphans fires nothing
    interval: 1m
    input_series:
      # Now and then a controller is late with its own clean-up.
      - { series: *orphans, values: 435x20 437x20 435x20 445x2 435x60 }
      - { series: *unknown, values: 0x125 }
      - { series: *grace, values: 0x10 25x10 0x10 60x20 2x72 }
      - { series: *examined, values: 1x125 }
      - { series: 'flotsam_resources{cluster="prod",pod="a",kind="azure-nic",verdict="in-use"}', values: 100+20x125 }
      - { series: 'flotsam_resources{cluster="prod",pod="a",kind="azure-nic",verdict="in-flight"}', values: 0+2x125 }
      - { series: &complete 'flotsam_scan_complete{cluster="prod",pod="a"}', values: 0 1x30 0x3 1x90 }
      - {
          series: &readable 'flotsam_subnet_readable{cluster="prod",pod="a",subnet="nodes",subnet_id="v/nodes"}',
          values: 1x30 0x3 1x90,
        }
      - {
          series: &full 'flotsam_subnet_nearly_full{cluster="prod",pod="a",subnet="nodes",subnet_id="v/nodes"}',
          values: 0x50 1x6 0x70,
        }
      # A rolling upgrade takes the free addresses for a few minutes.
      - {
          series: &free 'flotsam_subnet_free_addresses{cluster="prod",pod="a",subnet="nodes",subnet_id="v/nodes"}',
          values: 400x50 60x6 400x70,
        }
    promql_expr_test:
      - { expr: &ever 'count by (alertname) (max_over_time(ALERTS{alertstate="firing"}[1d]))', eval_time: 120m }

  - name: orphans that a gap hid, however long, are not new when it ends
    interval: 1m
    input_series:
      - { series: *orphans, values: 435x19 0x199 435x30 }
      - { series: *unknown, values: 0x250 }
      - { series: *grace, values: 0x250 }
      - { series: *examined, values: 1x19 0x199 1x30 }
      - { series: *complete, values: 1x19 0x199 1x30 }
    promql_expr_test:
      - { expr: *ever, eval_time: 250m, exp_samples: [{ labels: '{alertname="FlotsamBlind"}', value: 1 }] }
    alert_rule_test:
      - { eval_time: 33m, alertname: FlotsamBlind }
      - eval_time: 36m
        alertname: FlotsamBlind
        exp_alerts:
          - exp_labels: { cluster: prod, severity: warning }
            exp_annotations:
              summary: Flotsam cannot see all of prod, so leaks may go unreported.
              description: flotsam_gap_open names what cannot be read. Run "flotsam doctor" as the watcher for the fix.
      - { eval_time: 221m, alertname: FlotsamBlind }

  - name: orphans that were unknown for a while are not new either
    interval: 1m
    input_series:
      - { series: *orphans, values: 435x19 400x9 435x30 }
      - { series: *unknown, values: 0x19 35x9 0x30 }
      - { series: *grace, values: 0x60 }
      - { series: *examined, values: 1x60 }
      - { series: *complete, values: 1x60 }
    promql_expr_test:
      - { expr: *ever, eval_time: 60m }

  - name: a new pod fires nothing, even if every grace starts again
    interval: 1m
    input_series:
      - { series: *orphans, values: 435x29 stale }
      - { series: *unknown, values: 0x29 stale }
      - { series: *grace, values: 0x29 stale }
      - { series: *examined, values: 1x29 stale }
      - { series: *complete, values: 1x29 stale }
      - {
          series: 'flotsam_resources{cluster="prod",pod="b",kind="azure-nic",verdict="orphan"}',
          values: _x38 0x4 435x30,
        }
      - { series: 'flotsam_resources_in_grace{cluster="prod",pod="b",kind="azure-nic"}', values: _x38 435x4 0x30 }
      - { series: 'flotsam_kind_examined{cluster="prod",pod="b",kind="azure-nic"}', values: _x38 1x35 }
      - { series: 'flotsam_scan_complete{cluster="prod",pod="b"}', values: _x36 0 0 1x35 }
    promql_expr_test:
      - { expr: *ever, eval_time: 70m }

  - name: leaked disks fire after their day of grace, until they are reviewed
    interval: 5m
    input_series:
      - {
          series: &review 'flotsam_resources{cluster="prod",kind="azure-disk",verdict="review"}',
          values: 7x299 9x29 7x9,
        }
      - { series: &blocked 'flotsam_resources{cluster="prod",kind="azure-disk",verdict="blocked"}', values: 0x299 1x39 }
      - { series: &pending 'flotsam_resources_pending{cluster="prod",kind="azure-disk"}', values: 0x11 3x287 0x39 }
      - { series: &disks 'flotsam_kind_examined{cluster="prod",kind="azure-disk"}', values: 1x339 }
    alert_rule_test:
      - { eval_time: 25h, alertname: FlotsamReviewGrowing }
      - eval_time: 26h
        alertname: FlotsamReviewGrowing
        exp_alerts:
          - exp_labels: { cluster: prod, kind: azure-disk, severity: warning }
            exp_annotations:
              summary: prod has gained 3 abandoned resources of kind azure-disk within 2 days.
              description: No sweep deletes these. Run "flotsam scan --kind azure-disk" to review them.
      - { eval_time: 28h, alertname: FlotsamReviewGrowing }

  - name: old disks are not new after a first grace or a gap, and interfaces made by hand are no leak
    interval: 5m
    input_series:
      - { series: *review, values: 0x11 20x11 0x11 20x11 22x11 }
      - { series: *pending, values: 20x11 0x11 0x11 5x11 0x11 }
      - { series: *disks, values: 1x23 0x11 1x23 }
      - { series: 'flotsam_resources{cluster="prod",kind="azure-nic",verdict="review"}', values: 0+1x59 }
      - { series: 'flotsam_resources_pending{cluster="prod",kind="azure-nic"}', values: 0x59 }
      - { series: *examined, values: 1x59 }
      - { series: *complete, values: 1x59 }
    promql_expr_test:
      - { expr: *ever, eval_time: 295m }

  - name: a pod that keeps restarting without a scan is blind
    interval: 1m
    input_series:
      - { series: *complete, values: 0 stale _x4 0 stale _x4 0 stale _x4 0 stale }
    promql_expr_test:
      - {
          expr: *firing,
          eval_time: 17m,
          exp_samples: [{ labels: '{alertname="FlotsamBlind",cluster="prod"}', value: 1 }],
        }

  - name: a subnet that stays nearly full fires, and its namesake in another network does not
    interval: 1m
    input_series:
      - { series: *full, values: 1x20 }
      - { series: *free, values: 99x20 }
      - { series: 'flotsam_subnet_nearly_full{cluster="prod",subnet="nodes",subnet_id="w/nodes"}', values: 0x20 }
      - { series: 'flotsam_subnet_free_addresses{cluster="prod",subnet="nodes",subnet_id="w/nodes"}', values: 50x20 }
    alert_rule_test:
      - eval_time: 11m
        alertname: FlotsamSubnetNearlyFull
        exp_alerts:
          - exp_labels: { cluster: prod, subnet: nodes, subnet_id: v/nodes, severity: warning }
            exp_annotations:
              summary: Subnet nodes of prod is nearly full, with 99 free addresses.
              description: Run "flotsam subnets" to see what holds the rest, and what a sweep would free.

  - name: a subnet that cannot be read is not full, and is not passed over
    interval: 1m
    input_series:
      - { series: *complete, values: 1x40 }
      - { series: *readable, values: 0x40 }
    promql_expr_test:
      - { expr: *ever, eval_time: 40m, exp_samples: [{ labels: '{alertname="FlotsamBlindToSubnet"}', value: 1 }] }

  - name: a subnet that its cloud does not count fires nothing
    interval: 1m
    input_series:
      - { series: *complete, values: 1x40 }
      - { series: *readable, values: 1x40 }
      - { series: 'flotsam_subnet_uncounted{cluster="prod",subnet="pods",subnet_id="v/pods"}', values: 1x40 }
    promql_expr_test:
      - { expr: *ever, eval_time: 40m }

  - name: one cluster of two goes silent
    interval: 1m
    input_series:
      - { series: *complete, values: 1x9 stale }
      - { series: 'flotsam_scan_complete{cluster="eu"}', values: 1x40 }
    alert_rule_test:
      - { eval_time: 24m, alertname: FlotsamAbsent }
      - eval_time: 26m
        alertname: FlotsamAbsent
        exp_alerts: &absent
          - exp_labels: { cluster: prod, severity: warning }
            exp_annotations:
              summary: Flotsam reports nothing for prod, so leaks go unreported.
              description: &scraped Check that "flotsam watch --metrics" runs, and that Prometheus scrapes it.

  - name: the only cluster goes silent, and fires once
    interval: 1m
    input_series:
      - { series: *complete, values: 1x9 stale }
    alert_rule_test:
      - { eval_time: 26m, alertname: FlotsamAbsent, exp_alerts: *absent }

  - name: nothing was ever scraped
    interval: 1m
    alert_rule_test:
      - eval_time: 16m
        alertname: FlotsamAbsent
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Flotsam reports nothing for any cluster, so leaks go unreported.
              description: *scraped
