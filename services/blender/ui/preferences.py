"""Which server to use."""

import os
from pathlib import Path

import bpy

from ..net.client import Problem, Server

ADD_ON = __package__.rpartition(".")[0]


def _token_file() -> Path:
    """Of its own, since Blender's preferences are a .blend file too, and are often passed on."""
    return Path(bpy.utils.user_resource("CONFIG"), "bounce_token")


def _read_token(_: object = None) -> str:
    return _token_file().read_text("utf-8") if _token_file().exists() else ""


def _write_token(_: object, token: str) -> None:
    _token_file().parent.mkdir(parents=True, exist_ok=True)
    with open(_token_file(), "w", encoding="utf-8",
              opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.write(token)


class Preferences(bpy.types.AddonPreferences):
    bl_idname = ADD_ON

    __annotations__ = {
        "url": bpy.props.StringProperty(
            name="URL", description="Where Bounce's viewer is", default="http://127.0.0.1:8080"),
        "token": bpy.props.StringProperty(
            name="Token", description="The server's token. It is kept in no .blend file",
            subtype="PASSWORD", get=_read_token, set=_write_token, options={"SKIP_SAVE"}),
    }

    def draw(self, context: bpy.types.Context) -> None:
        draw_server(self.layout)


def _preferences() -> Preferences | None:
    add_on = bpy.context.preferences.addons.get(ADD_ON)
    return add_on.preferences if add_on else None


def draw_server(layout: bpy.types.UILayout) -> None:
    for name, variable in ("url", "BOUNCE_URL"), ("token", "BOUNCE_TOKEN"):
        if os.environ.get(variable):
            layout.label(text=f"Set by {variable}", icon="INFO")
        elif preferences := _preferences():
            layout.prop(preferences, name)


def chosen_server() -> Server:
    """Raises a Problem if there is none, or Blender may not use the network."""
    if not bpy.app.online_access:
        raise Problem("Bounce needs Allow Online Access, in Preferences > System > Network")
    url = os.environ.get("BOUNCE_URL") or str(getattr(_preferences(), "url", ""))
    return Server.at(url, os.environ.get("BOUNCE_TOKEN") or _read_token())
