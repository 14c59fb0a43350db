"""Drives the page in Chromium, as a player would, and notes what it must never do."""

import contextlib
import copy
import itertools
import json
import re
import urllib.parse
import urllib.request

from playwright.sync_api import expect

from programs import PATIENCE, Background, binary
from serving import FLAGS

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}

# Black has the three columns on the left, and White the two on the right, less a stone on A3.
WALLS = "C1 D1 C2 D2 C3 D3 C4 D4 C5 D5 B2 A3 B4"
WALLS_SGF = "(;SZ[5]KM[0.5]RU[Chinese]PB[{}];B[ce];W[de];B[cd];W[dd];B[cc];W[dc];B[cb];W[db]"
WALLS_SGF += ";B[ca];W[da];B[bd];W[ac];B[bb]{})"
# Black has just taken a ko on B2, by playing C2.
KO = "B3 C3 A2 D2 B1 C1 E5 B2 C2"
FIVE = {"size": "", "width": 5, "height": 5, "komi": 0.5}
MARKUP = "<script>alert(1)</script><img src=x>"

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


@contextlib.contextmanager
def running_engine(log):
    """Serves the built-in model, and gives its URL."""
    with Background([binary("tianyuan-selfplay"), "serve", *FLAGS], log) as engine:
        where = json.loads(engine.wait_for_output(re.compile(r'.*"serving".*'))[0])
        yield f"http://{where['grpc']}"


def take_turns(players, moves):
    for player, move in zip(itertools.cycle(players), moves.split()):
        expect(player.headline).to_have_text("Your move")
        player.play(move)


def mark(visitor, stone, *, dead):
    """Taps a stone unless it is already so, since the proposal is the estimator's business."""
    expect(visitor.detail).to_contain_text("Tap a chain")
    if ("dead" in visitor.stone(stone).get_attribute("class")) != dead:
        visitor.click(stone)
    expect(visitor.stone(stone)).to_have_class(re.compile("dead$" if dead else "(black|white)$"))
    visitor.settle()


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

    def open(self, link):
        """Goes to a whole link, or to a fragment of this server's page."""
        self.page.goto(urllib.parse.urljoin(f"{self.origin}/", link))
        return self

    def new_tab(self):
        """The same browser, on the start screen in another tab."""
        tab = copy.copy(self)
        tab._open_page()
        return tab.open("")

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
        self._fill(self.part("settings"), settings)
        self.page.get_by_role("button", name=way).click()
        expect(self.part("terms")).to_contain_text("rules")
        return self

    def submit(self, **fields):
        """Fills in the form that is open beside the board, in order, and confirms it."""
        self._fill(self.part("form"), fields)
        self.part("form").locator("[type=submit]").click()

    def confirm(self):
        self.part("yes").click()

    @staticmethod
    def _fill(form, fields):
        for name, value in fields.items():
            field = form.locator(f"[name={name}]")
            if value is True:
                field.check()
            elif field.evaluate("field => field.tagName") == "SELECT":
                field.select_option(str(value))
            else:
                field.fill(str(value))

    def link(self, label):
        return self.page.get_by_label(label).input_value()

    def invitation(self):
        return self.link("Invitation")

    def join(self, link, name):
        self.open(link)
        expect(self.headline).to_contain_text(re.compile("invites you|Take your seat"))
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
        self.part("pick").wait_for()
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
