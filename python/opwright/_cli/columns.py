"""Prints facts in two columns."""


def show(topic: str, text: str) -> None:
    for position, line in enumerate(text.rstrip().splitlines()):
        print(f"{topic if position == 0 else '':18}{line}", flush=True)
