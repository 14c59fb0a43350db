"""Drives the page in Chromium, as a player would, and notes what it must never do."""

import copy
import json
import re
import urllib.parse
import urllib.request

from playwright.sync_api import expect

from programs import PATIENCE

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}

# Headless Chromium has no voice, so what would be said is noted instead.
NOTE_SPEECH = "window.spoken = []; speechSynthesis.speak = ({ text }) => spoken.push(text);"

expect.set_options(timeout=PATIENCE * 1000)


def call(server, method, **request):
    """A JSON call such as `GameService/GetGame`, made beside the page."""
    posted = urllib.request.Request(
        f"http://{server.address}/tianyuan.v1.{method}",
        json.dumps(request).encode(),
        {"Content-Type": "application/json"},
    )
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(posted, timeout=PATIENCE) as response:
        return json.load(response)


class Visitor:
    """A browser of its own, with its own storage, on one server's page."""

    def __init__(self, browser, server, device):
        self.server, self.origin = server, f"http://{server.address}"
        self.context = browser.new_context(**device)
        self.context.set_default_timeout(PATIENCE * 1000)
        self.context.add_init_script(NOTE_SPEECH)
        self.faults = []
        self.context.on("request", self._check_request)
        self.context.on("console", self._check_console)
        self.context.on("weberror", lambda error: self.faults.append(error.error.stack))
        self._open_page()

    def _open_page(self):
        self.page = self.context.new_page()
        self.headline, self.detail, self.notice = map(self.part, ["headline", "detail", "notice"])

    def new_tab(self):
        """The same browser, on the start screen in another tab."""
        tab = copy.copy(self)
        tab._open_page()
        tab.page.goto(self.origin)
        return tab

    def _check_request(self, request):
        url = request.url.removeprefix("blob:").partition("#")[0]
        if not url.startswith(f"{self.origin}/") or "?" in url:
            self.faults.append(f"a request for {url}")

    def _check_console(self, message):
        # Chromium logs every call that fails, though the page expects some to.
        is_call = ".v1." in message.location["url"] and "Failed to load resource" in message.text
        if message.type == "error" and not is_call:
            self.faults.append(f"{message.text} ({message.location['url']})")

    def part(self, name):
        return self.page.locator(f"#{name}")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def player(self, color):
        return self.page.get_by_role("region", name=color)

    def point(self, name):
        return self.page.locator(f"#board [data-point={name}]")

    def stone(self, name):
        return self.page.locator(f"#board [data-stone={name}]")

    def marks(self, kind):
        return self.page.locator(f"#board .{kind}")

    def start(self, way, **settings):
        """Starts a game. The settings are named as the form's fields, and set in order."""
        if settings:
            self.page.get_by_text("Settings").click()
        for name, value in settings.items():
            field = self.page.locator(f"#settings [name={name}]")
            if value is True:
                field.check()
            elif name in {"size", "rules", "colors", "clock"}:
                field.select_option(str(value))
            else:
                field.fill(str(value))
        self.page.get_by_role("button", name=way).click()
        expect(self.part("terms")).to_contain_text("rules")
        return self

    def invitation(self):
        return self.page.get_by_label("Invitation").input_value()

    def join(self, invitation, name):
        self.page.goto(invitation)
        expect(self.headline).to_contain_text("invites you")
        self.page.get_by_label("Your name").fill(name)
        self.button("Join the game").click()
        return self

    def settle(self):
        """Waits for the answer to the last request, until which the page takes no other."""
        expect(self.page.locator("[aria-busy=true]")).to_have_count(0)

    def press(self, label):
        self.settle()
        self.button(label).click()

    def click(self, point):
        self.settle()
        self.point(point).click()

    def play(self, moves):
        """Clicks each of some moves, such as "D4 pass"."""
        for move in moves.split():
            if move == "pass":
                self.press("Pass")
            else:
                self.click(move)
        self.settle()

    def type_keys(self, keys):
        for key in keys.split():
            self.settle()
            self.page.keyboard.press(key)

    def drop(self, name, content):
        """Drops a file of these bytes on the page."""
        transfer = self.page.evaluate_handle(
            """([name, bytes]) => {
                const transfer = new DataTransfer();
                transfer.items.add(new File([new Uint8Array(bytes)], name));
                return transfer;
            }""",
            [name, list(content)],
        )
        self.page.dispatch_event("body", "drop", {"dataTransfer": transfer})

    def download(self):
        with self.page.expect_download() as started:
            self.press("Download SGF")
        return started.value.path().read_text(encoding="utf-8")

    def game_id(self):
        return urllib.parse.unquote(re.search(r"#\w+=([^&]+)", self.page.url)[1])

    def game(self):
        """The server's own word on the game that is shown, as a `GetGameResponse`."""
        return call(self.server, "GameService/GetGame", gameId=self.game_id())

    def scrolls_sideways(self):
        width = self.page.evaluate("document.documentElement.scrollWidth")
        return width > self.page.viewport_size["width"]
