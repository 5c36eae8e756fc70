"""The doors for programs and people outside Python: HTTP, OpenAI's protocol, MCP and the page."""
