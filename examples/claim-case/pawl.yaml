definitions: [./definitions]
connectors: [./tools.mjs]

# The key comes from ANTHROPIC_API_KEY.
defaults:
  provider: anthropic
  model: claude-sonnet-5
  maxIterations: 10
