definitions: [./agents]
connectors: [./tools.mjs]
kb: { dir: ./handbook }

# The key comes from ANTHROPIC_API_KEY. For another provider, change both lines:
# openai reads OPENAI_API_KEY, and gemini reads GEMINI_API_KEY.
defaults:
  provider: anthropic
  model: claude-sonnet-5
  maxIterations: 10
