"""The Slack door.

`listeners` take what people do. A question becomes a stored job, which `asking` turns into a run
and a reply. `views` and `text` only build what is shown, and `web_api` is the one way out to Slack.
"""
