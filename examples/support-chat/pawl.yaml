definitions: [./agents]
connectors: [./tools.mjs]

# Where Vite serves the page.
cors: { origins: ['http://localhost:5173'] }

# The key comes from ANTHROPIC_API_KEY. For another provider, change both lines:
# openai reads OPENAI_API_KEY, and gemini reads GEMINI_API_KEY.
defaults:
  provider: anthropic
  model: claude-sonnet-5
  maxIterations: 10
