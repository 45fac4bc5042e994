# For compose.yaml, which mounts examples/refund at /project.
definitions: [/project/agents]
connectors: [/project/tools.mjs]
kb: { dir: /project/handbook }
defaults:
  provider: anthropic
  model: claude-sonnet-5
  maxIterations: 10
auth:
  tokens:
    - { secretRef: ADMIN_TOKEN, user: admin, groups: [support-leads], roles: [admin] }
