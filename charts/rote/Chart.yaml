apiVersion: v2
name: rote
description: Browser automations that are worked out once, and then replayed as Jobs with no model.
type: application
version: 0.1.0
appVersion: dev
kubeVersion: ">=1.31.0-0"
keywords: [browser, automation, operator]
