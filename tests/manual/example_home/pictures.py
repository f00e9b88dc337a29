"""Draws the pictures in the example home."""

import io

from PIL import Image, ImageDraw, ImageFont

INK, GREY, PALE, BLUE, GREEN, ORANGE = "#1f2933", "#7b8794", "#eef1f5", "#2f6fd0", "#2e7d5b", "#e08a1e"
MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug"]


class Canvas(ImageDraw.ImageDraw):
    def __init__(self, width, height, background="white"):
        self.picture = Image.new("RGB", (width, height), background)
        super().__init__(self.picture)

    def label(self, position, words, size=16, colour=INK, anchor="mm"):
        self.text(position, words, colour, ImageFont.load_default(size), anchor)

    def button(self, box, words, colour):
        left, top, right, bottom = box
        self.rounded_rectangle(box, 10, colour)
        self.label(((left + right) / 2, (top + bottom) / 2), words, 18, "white")

    def arrow(self, start, end):
        self.line([start, end], GREY, 3)
        rotation = -90 if end[0] > start[0] else 180 if end[1] > start[1] else 0
        self.regular_polygon((*end, 10), 3, rotation, GREY)

    def png(self):
        self.picture.save(file := io.BytesIO(), "png", optimize=True)
        return file.getvalue()


def _phone(button_left):
    canvas = Canvas(360, 640, PALE)
    canvas.rectangle((0, 0, 360, 84), GREEN)
    canvas.label((16, 16), "9:41", 14, "white", "lm")
    canvas.rounded_rectangle((320, 10, 344, 22), 3, "white")
    canvas.label((16, 56), "The Tea Shop", 22, "white", "lm")
    canvas.label((344, 56), "Cart (2)", 16, "white", "rm")
    for top, name, price, tea in (
        (100, "Jasmine green", "$12.49", "#b9c46a"),
        (368, "Smoked black", "$14.90", "#8a4b2a"),
    ):
        canvas.rounded_rectangle((16, top, 344, top + 252), 12, "white")
        canvas.rounded_rectangle((32, top + 16, 328, top + 140), 8, "#f3e9d7")
        canvas.ellipse((208, top + 58, 248, top + 98), outline="white", width=8)
        canvas.pieslice((125, top - 15, 225, top + 120), 0, 180, "white")
        canvas.ellipse((125, top + 40, 225, top + 66), tea, "white", 4)
        canvas.label((32, top + 164), f"{name} tea, 100 g", 18, anchor="lm")
        canvas.label((32, top + 214), price, 24, anchor="lm")
        canvas.button((button_left, top + 192, 328, top + 236), "Add to cart", ORANGE)
    return canvas.png()


def phone_before():
    return _phone(button_left=70)


def phone_after():
    return _phone(button_left=168)


def _bar_chart(title, values, colour):
    canvas, floor = Canvas(640, 400), 350
    canvas.label((320, 30), title, 20)
    for share in (0, 0.25, 0.5, 0.75, 1):
        canvas.line([(30, floor - 260 * share), (610, floor - 260 * share)], PALE, 2)
    for number, (month, value) in enumerate(zip(MONTHS, values, strict=True)):
        middle, top = 75 + 70 * number, floor - 260 * value // max(values)
        canvas.rectangle((middle - 24, top, middle + 24, floor), colour)
        canvas.label((middle, top - 12), str(value), 14)
        canvas.label((middle, floor + 20), month, 14, GREY)
    return canvas.png()


def rain_chart():
    return _bar_chart("Rainfall in the garden, 2026 (mm)", [44, 31, 58, 38, 87, 118, 142, 109], BLUE)


def temperature_chart():
    return _bar_chart("Mean temperature on the roof, 2026 (°C)", [3, 5, 9, 14, 18, 22, 26, 25], ORANGE)


def payment_diagram():
    canvas = Canvas(640, 340)
    canvas.button((50, 40, 230, 110), "Checkout", BLUE)
    canvas.button((410, 40, 590, 110), "Gateway", GREEN)
    canvas.button((50, 230, 230, 300), "Queue", ORANGE)
    canvas.button((410, 230, 590, 300), "Worker", BLUE)
    for start, end, words, position in (
        ((230, 75), (398, 75), "first try", (320, 58)),
        ((140, 110), (140, 218), "on timeout", (192, 168)),
        ((230, 265), (398, 265), "next job", (320, 248)),
        ((500, 230), (500, 122), "same key", (548, 172)),
    ):
        canvas.arrow(start, end)
        canvas.label(position, words)
    return canvas.png()


def error_page():
    canvas = Canvas(640, 400)
    canvas.rectangle((0, 0, 640, 52), PALE)
    for left, colour in ((16, "#e5604d"), (38, ORANGE), (60, GREEN)):
        canvas.ellipse((left, 19, left + 14, 33), colour)
    canvas.rounded_rectangle((96, 11, 624, 41), 15, "white")
    canvas.label((114, 26), "photos.example.org", 15, GREY, "lm")
    canvas.label((320, 190), "502 Bad Gateway", 44)
    canvas.label((320, 245), "The server did not answer in time.", 18, GREY)
    return canvas.png()


def sale_banner():
    canvas = Canvas(640, 320, GREEN)
    canvas.label((320, 105), "Autumn sale", 60, "white")
    canvas.label((320, 170), "20% off all loose tea", 24, "white")
    canvas.button((240, 220, 400, 270), "Shop now", ORANGE)
    return canvas.png()
