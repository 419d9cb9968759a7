"""The memory opponent in a game with its own cards, which is saved and loaded after every move.

python examples/memory_opponent.py
"""

import json
import random

import outwit
from outwit.plugins.memory import MemoryAI

faces = ["owl", "fox", "elk", "bee", "cod", "yak"] * 2
random.Random(1).shuffle(faces)
table, pipeline = dict(enumerate(faces)), outwit.Toolkit().pipeline("memory/hard")
saved_game, moves = json.dumps(MemoryAI(pipeline, seed=4).save()), 0

while table:
    ai, up = MemoryAI(pipeline), []
    ai.restore(json.loads(saved_game))
    for _ in range(2):
        up.append(ai.choose([slot for slot in table if slot not in up], up))
        ai.seen(up[-1], table[up[-1]])
    print(", ".join(f"{slot}: {table[slot]}" for slot in up))
    if table[up[0]] == table[up[1]]:
        for slot in up:
            del table[slot]
            ai.removed(slot)
    saved_game, moves = json.dumps(ai.save()), moves + 1
print(f"cleared in {moves} moves")
