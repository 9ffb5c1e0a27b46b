"""`council demo`: a real council, on a deployment that lasts as long as the command."""
