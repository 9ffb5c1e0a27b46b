"""The council as MCP tools, over streamable HTTP and on standard input and output."""
