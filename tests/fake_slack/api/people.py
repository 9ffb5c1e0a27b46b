"""Who is who: the app itself, users and their groups."""

from ..refusal import require
from .lookup import find_user, is_true, page


def auth_test(slack, args):
    return {
        "url": "https://workspace.slack.example/",
        "team": "Workspace",
        "team_id": slack.team_id,
        "user": "council",
        "user_id": slack.bot_user_id,
        "bot_id": slack.bot_id,
        "is_enterprise_install": False,
    }


def user_info(slack, args):
    return {"user": find_user(slack, args["user"]).to_json()}


def list_users(slack, args):
    listed, more = page([user for user in slack.users.values() if not user.outside], args)
    return {"members": [user.to_json() for user in listed], **more}


def list_groups(slack, args):
    def described(group):
        data = group.to_json()
        if is_true(args.get("include_users")):
            data["users"] = group.member_ids
        if is_true(args.get("include_count")):
            data["user_count"] = len(group.members)
        return data

    return {"usergroups": [described(group) for group in slack.groups.values()]}


def list_group_members(slack, args):
    require(args["usergroup"] in slack.groups, "no_such_subteam")
    return {"users": slack.groups[args["usergroup"]].member_ids}
