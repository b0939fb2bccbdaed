# SPDX-License-Identifier: GPL-2.0
groups:
  - name: ixgbe-bulk
    rules:
      - alert: IxgbeLosesFrames
        expr: rate(ixgbe_bulk_lost_frames_total{cause!="rx_rule_dropped"}[5m]) > 10
        for: 5m
        annotations:
          summary: "{{ $labels.port }} loses frames: {{ $labels.cause }}"
      - alert: IxgbeQueueHoldsUpPort
        expr: rate(ixgbe_bulk_queue_pause_frames_total{direction="sent"}[5m]) > 0
        for: 5m
        annotations:
          summary: "{{ $labels.port }} sends pause frames for queue {{ $labels.queue }}"
      - alert: IxgbeRedirectsNotInBulk
        expr: rate(ixgbe_bulk_core_redirects_total{reason!="target"}[5m]) > 1000
        for: 15m
        annotations:
          summary: "Redirects of {{ $labels.port }} are slow: {{ $labels.reason }}"
      - alert: IxgbeTxRingHung
        expr: increase(ixgbe_bulk_hangs_total[15m]) > 0
        annotations:
          summary: "A Tx ring of {{ $labels.port }} hung"
