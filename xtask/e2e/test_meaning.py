"""Search by meaning with the real models. The notes, the questions and the labels are model-written."""

import json
import os
import sqlite3
import subprocess

import numpy as np

import reference
from conftest import HERE, RIGGER

SETS = HERE.parent.parent / "rigger-store/tests/recall"


def lines(name):
    return (SETS / name).read_text().splitlines()


def install(world, *model):
    reach = {name: value for name, value in os.environ.items() if name.upper().startswith(("HF_", "SSL_", "HTTP"))}
    subprocess.run([RIGGER, "model", "install", *model], env=world.env | reach, check=True)


def note(world, texts):
    for text in texts:
        world.rigger("note", "--", text)


def found(world, query):
    return [hit["body"] for hit in world.json("find", query, "--limit", "10")["events"]]


def told(world, prompt):
    sent = json.dumps({"prompt": prompt, "session_id": prompt, "agent_id": "a"})
    done = subprocess.run(
        [RIGGER, "hook", "prompt"],
        input=sent,
        cwd=world.repo,
        env=world.env,
        capture_output=True,
        text=True,
        check=True,
    )
    return done.stdout


def test_vectors_agree_with_onnxruntimes(world):
    texts = [
        "Café naïve: getUserName() isn't O(n²)!",
        "Пул зависает при 20 соединениях.",
        "连接池 deadlock 🙂",
        "word " * 170,
    ]
    note(world, texts)
    install(world)
    stored = (
        sqlite3.connect(world.root / "data/vectors.db").execute("SELECT parts FROM entries ORDER BY key").fetchall()
    )
    assert len(stored) == len(texts)
    for (ours,), theirs in zip(stored, reference.embed(texts)[0], strict=True):
        ours = np.frombuffer(ours, np.int8).astype(float)
        assert ours @ theirs / np.linalg.norm(ours) / np.linalg.norm(theirs) > 0.999


def test_paraphrases_are_found_and_other_subjects_are_not(world):
    note(world, [line.split(" <= ")[0] for line in lines("notes.txt")])
    install(world)
    world.rigger("model", "index")
    pairs = [line.split(" => ") for line in lines("paraphrases.txt")]
    hits = sum(any(body.startswith(start) for body in found(world, query)) for query, start in pairs)
    silent = sum(not found(world, query) for query in lines("off_topic.txt"))
    named = [line.split(" <= ") for line in lines("notes.txt") if " <= " in line]
    recalled = sum(json.dumps(text[:30])[1:-1] in told(world, prompt) for text, prompt in named)
    spoken = sum(bool(told(world, prompt)) for prompt in lines("unrelated.txt"))
    print(f"{hits} of {len(pairs)} found, silent for {silent}; the hook found {recalled}, and spoke for {spoken}")
    assert hits >= 0.65 * len(pairs) and silent >= 0.8 * len(lines("off_topic.txt"))
    assert recalled >= 0.9 * len(named) and spoken <= 0.05 * len(lines("unrelated.txt"))


def test_a_russian_question_finds_an_english_note(world):
    note(world, [line.split(" <= ")[0] for line in lines("notes.txt")[:40]])
    install(world, "paraphrase-multilingual-MiniLM-L12-v2")
    assert found(world, "как хранятся пароли")[0].startswith("Passwords are hashed")
    assert not found(world, "почему мурлыкают кошки")


def test_the_manuals_example(world):
    note(world, ["The pool deadlocks past 20 connections."])
    install(world)
    assert found(world, "database hangs under heavy load")
    assert not found(world, "why do cats purr")
