rule_files: [../rote/monitoring/alerts.yaml]
tests:
- name: a leader is lost for good after an hour; a change of leader before that is no alarm
  interval: 1m
  input_series:
  - {series: 'rote_automations{pod="a"}', values: 3x20 stale}
  - {series: 'rote_automations{pod="b"}', values: _x22 3x38 stale}
  alert_rule_test:
  - {eval_time: 27m, alertname: RoteNoLeader}
  - eval_time: 70m
    alertname: RoteNoLeader
    exp_alerts:
    - exp_labels: {severity: critical}
      exp_annotations: {summary: "No manager leads, or none is scraped. No Run starts without one."}

- name: one failure of a rare Run is seen, and one among successes is not
  interval: 1m
  input_series:
  - {series: 'rote_runs_total{namespace="shop",automation="rare",phase="Failed"}', values: 0x10 1x120}
  - {series: 'rote_runs_total{namespace="shop",automation="rare",phase="Succeeded"}', values: 0x130}
  - {series: 'rote_run_endings_total{namespace="shop",automation="rare",phase="Failed",reason="OutcomeUnknown"}', values: 0x10 1x120}
  - {series: 'rote_runs_total{namespace="shop",automation="busy",phase="Failed"}', values: 0x10 1x120}
  - {series: 'rote_runs_total{namespace="shop",automation="busy",phase="Succeeded"}', values: 0+1x130}
  alert_rule_test:
  - eval_time: 30m
    alertname: RoteRunsFailing
    exp_alerts:
    - exp_labels: {severity: warning, namespace: shop, automation: rare}
      exp_annotations: {summary: Most Runs of shop/rare in the last hour failed.}
  - eval_time: 12m
    alertname: RoteOutcomeUnknown
    exp_alerts:
    - exp_labels: {severity: critical, namespace: shop, automation: rare}
      exp_annotations: {summary: A Run of shop/rare failed after a step that may have taken effect. Check the site before you retry.}
  - {eval_time: 90m, alertname: RoteRunsFailing}
  - {eval_time: 90m, alertname: RoteOutcomeUnknown}

- name: a stuck Automation, beside one that keeps up
  interval: 1m
  input_series:
  - {series: 'rote_automation_ready{namespace="shop",automation="stuck"}', values: 0x60}
  - {series: 'rote_automation_ready{namespace="shop",automation="fine"}', values: 0x10 1x50}
  - {series: 'rote_automation_next_schedule_timestamp_seconds{namespace="shop",automation="stuck"}', values: 600x60}
  - {series: 'rote_automation_next_schedule_timestamp_seconds{namespace="shop",automation="fine"}', values: 60+60x60}
  alert_rule_test:
  - {eval_time: 20m, alertname: RoteScheduleLate}
  - eval_time: 30m
    alertname: RoteScheduleLate
    exp_alerts:
    - exp_labels: {severity: warning, namespace: shop, automation: stuck}
      exp_annotations: {summary: A slot of shop/stuck has had no Run for 15 minutes.}
  - eval_time: 35m
    alertname: RoteAutomationNotReady
    exp_alerts:
    - exp_labels: {severity: warning, namespace: shop, automation: stuck}
      exp_annotations: {summary: The Automation shop/stuck is not Ready. Its condition says why.}

- name: a receiver that is down, beside one that is merely busy
  interval: 1m
  input_series:
  - {series: 'rote_webhooks_pending{namespace="shop",automation="down"}', values: 2x60}
  - {series: 'rote_webhook_tries_total{namespace="shop",automation="down",result="delivered"}', values: 5x60}
  - {series: 'rote_webhook_tries_total{namespace="shop",automation="down",result="failed"}', values: 0x50 1x10}
  - {series: 'rote_webhooks_pending{namespace="shop",automation="busy"}', values: 2x60}
  - {series: 'rote_webhook_tries_total{namespace="shop",automation="busy",result="delivered"}', values: 0+9x60}
  alert_rule_test:
  - eval_time: 40m
    alertname: RoteWebhookBacklog
    exp_alerts:
    - exp_labels: {severity: warning, namespace: shop, automation: down}
      exp_annotations: {summary: "The webhook of shop/down has taken no event for 30 minutes, though some are pending."}
  - {eval_time: 40m, alertname: RoteWebhookFailed}
  - eval_time: 55m
    alertname: RoteWebhookFailed
    exp_alerts:
    - exp_labels: {severity: warning, namespace: shop, automation: down}
      exp_annotations: {summary: An event of shop/down was given up. Send it again with rote resend.}

- name: one failed sweep is no alarm, and two are
  interval: 1m
  input_series:
  - {series: 'rote_retention_sweeps_total{result="failed"}', values: 0x200 1x60 2x20}
  alert_rule_test:
  - {eval_time: 250m, alertname: RoteRetentionFailing}
  - eval_time: 270m
    alertname: RoteRetentionFailing
    exp_alerts:
    - exp_labels: {severity: warning}
      exp_annotations: {summary: Old artifacts cannot be deleted. The manager's log says why.}
