apiVersion: v2
name: kubefathom
description: Diagnoses the cluster and serves the root causes as Prometheus metrics
type: application
version: 0.1.0
appVersion: 0.1.0
