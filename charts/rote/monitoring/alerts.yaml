groups:
- name: rote
  rules:
  - alert: RoteNoLeader
    expr: absent(rote_automations)
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: No manager leads, or none is scraped. No Run starts without one.
  - alert: RoteOutcomeUnknown
    expr: sum by (namespace, automation) (increase(rote_run_endings_total{reason="OutcomeUnknown"}[1h])) > 0
    labels: {severity: critical}
    annotations:
      summary: A Run of {{ $labels.namespace }}/{{ $labels.automation }} failed after a step that may have taken effect. Check the site before you retry.
  - alert: RoteRunsFailing
    expr: >-
      sum by (namespace, automation) (increase(rote_runs_total{phase="Failed"}[1h]))
      > sum by (namespace, automation) (increase(rote_runs_total{phase="Succeeded"}[1h]))
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: Most Runs of {{ $labels.namespace }}/{{ $labels.automation }} in the last hour failed.
  - alert: RoteAutomationNotReady
    expr: max by (namespace, automation) (rote_automation_ready) == 0
    for: 30m
    labels: {severity: warning}
    annotations:
      summary: The Automation {{ $labels.namespace }}/{{ $labels.automation }} is not Ready. Its condition says why.
  - alert: RoteScheduleLate
    expr: time() - max by (namespace, automation) (rote_automation_next_schedule_timestamp_seconds) > 600
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: A slot of {{ $labels.namespace }}/{{ $labels.automation }} has had no Run for 15 minutes.
  - alert: RoteWebhookBacklog
    expr: sum by (namespace, automation) (rote_webhooks_pending) > 0 and sum by (namespace, automation) (increase(rote_webhook_tries_total{result="delivered"}[15m])) == 0
    for: 30m
    labels: {severity: warning}
    annotations:
      summary: The webhook of {{ $labels.namespace }}/{{ $labels.automation }} has taken no event for 30 minutes, though some are pending.
  - alert: RoteWebhookFailed
    expr: sum by (namespace, automation) (increase(rote_webhook_tries_total{result="failed"}[1h])) > 0
    labels: {severity: warning}
    annotations:
      summary: An event of {{ $labels.namespace }}/{{ $labels.automation }} was given up. Send it again with rote resend.
  - alert: RoteRetentionFailing
    expr: sum(increase(rote_retention_sweeps_total{result="failed"}[3h])) > 1.5
    labels: {severity: warning}
    annotations:
      summary: Old artifacts cannot be deleted. The manager's log says why.
