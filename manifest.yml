# For Socket Mode. docs/slack.md says what to change for HTTP, and what each scope is for.
display_information:
  name: Council
  description: Several AI models answer a question that matters. One answer shows who agreed and who dissented.
  background_color: "#27324a"
features:
  bot_user:
    display_name: council
    always_online: true
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  slash_commands:
    - command: /council
      description: Pick a council, or manage presets, agents and credits
      usage_hint: "[help | list | create NAME MEMBER… | agents | credits]"
      should_escape: true
  shortcuts:
    - name: Ask the council
      type: message
      callback_id: ask_the_council
      description: Put a question about this message to the council
oauth_config:
  scopes:
    bot:
      - app_mentions:read
      - channels:history
      - channels:read
      - chat:write
      - commands
      - files:read
      - files:write
      - groups:history
      - groups:read
      - im:history
      - im:write
      - mpim:history
      - mpim:read
      - usergroups:read
      - users:read
      - users:read.email
settings:
  event_subscriptions:
    bot_events:
      - app_home_opened
      - app_mention
      - message.channels
      - message.groups
      - message.im
      - message.mpim
      - subteam_members_changed
      - subteam_updated
      - user_change
  interactivity:
    is_enabled: true
  socket_mode_enabled: true
  org_deploy_enabled: false
  token_rotation_enabled: false
