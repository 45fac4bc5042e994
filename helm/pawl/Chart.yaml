apiVersion: v2
name: pawl
description: A durable runtime for AI agents, on NATS JetStream.
type: application
version: 0.1.0
appVersion: 0.1.0
# The gateway's preStop hook is a sleep.
kubeVersion: '>=1.30.0-0'
