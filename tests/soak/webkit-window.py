"""A WebKitGTK window for WebDriver, with its storage in the folder given.

The browser that comes with the driver keeps nothing on disk while it is automated.
"""
import sys

import gi

gi.require_version("Gtk", "3.0")
gi.require_version("WebKit2", "4.1")
from gi.repository import Gtk, WebKit2

folder = sys.argv[1]
storage = WebKit2.WebsiteDataManager(base_data_directory=folder, base_cache_directory=folder)
context = WebKit2.WebContext(website_data_manager=storage)
context.get_cookie_manager().set_persistent_storage(
    f"{folder}/cookies", WebKit2.CookiePersistentStorage.SQLITE
)
view = WebKit2.WebView(web_context=context, is_controlled_by_automation=True)
view.get_settings().set_enable_write_console_messages_to_stdout(True)


def on_automation_started(_, session):
    info = WebKit2.ApplicationInfo()
    info.set_name("Holdall soak")
    session.set_application_info(info)
    session.connect("create-web-view", lambda _: view)


context.set_automation_allowed(True)
context.connect("automation-started", on_automation_started)
window = Gtk.Window(default_width=1200, default_height=800, child=view)
window.show_all()
Gtk.main()
