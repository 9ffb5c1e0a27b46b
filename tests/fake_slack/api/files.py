"""Describing files, and the three steps of an upload."""

from ..refusal import require
from ..surfaces import Content
from .chat import post
from .lookup import find_channel, live_thread


def info(slack, args):
    return {"file": find_file(slack, args["file"]).to_json()}


def get_upload_url(slack, args):
    size = str(args["length"])
    require(size.isdigit() and int(size) > 0, "invalid_arguments", "length must be above 0")
    file = slack.add_file(args["filename"], None)
    slack.upload_lengths[file.id] = int(size)
    return {"file_id": file.id, "upload_url": f"{slack.url}/upload/{file.id}"}


def receive_upload(slack, file_id, content):
    require(file_id in slack.upload_lengths, "file_not_found")
    promised = slack.upload_lengths[file_id]
    require(len(content) == promised, "invalid_length", f"{len(content)} bytes, not {promised}")
    slack.files[file_id].content = content


def complete_upload(slack, args):
    files = [find_file(slack, entry.get("id")) for entry in args["files"]]
    require(all(file.id in slack.upload_lengths for file in files), "file_not_found", "completed")
    if channel_id := args.get("channel_id") or args.get("channels"):
        _share(slack, files, find_channel(slack, channel_id), args)
    for file, entry in zip(files, args["files"], strict=True):
        file.title = entry.get("title")
        del slack.upload_lengths[file.id]
    slack.uploads.extend(files)
    return {"files": [file.to_json() for file in files]}


def find_file(slack, file_id):
    file = slack.files.get(file_id)
    require(file and file.content is not None, "file_not_found", file_id)
    return file


def _share(slack, files, channel, args):
    require(channel.bot_is_member, "not_in_channel")
    thread_ts = live_thread(slack, channel, args.get("thread_ts"))
    if comment := args.get("initial_comment"):
        message = post(slack, channel, {"text": comment, "thread_ts": thread_ts})
    elif blocks := args.get("blocks"):
        message = post(slack, channel, {"blocks": blocks, "thread_ts": thread_ts})
    else:
        app = slack.users[slack.bot_user_id]
        message = slack.store(channel, app, Content(), thread_ts=thread_ts)
    message.files = files
    for file in files:
        file.channel, file.thread_ts = channel.id, thread_ts
