"""The Python package semantic-router on a data set, with Skillbot's two encoders and with the English one alone.

pip install semantic-router==1.1.1 sentence-transformers
python test/bench/semantic_router_bench.py FOLDER [EXAMPLES]
"""

import json
import sys
from pathlib import Path

import numpy as np
from semantic_router import IndexedRouter, Route
from semantic_router.encoders import DenseEncoder
from sentence_transformers import SentenceTransformer

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "ibm-granite/granite-embedding-107m-multilingual"

folder = Path(sys.argv[1])
limit = int(sys.argv[2]) if len(sys.argv) > 2 else None
skills = json.loads((folder / "skills.json").read_text())
cases = [case for case in map(json.loads, (folder / "dev.jsonl").read_text().splitlines()) if case["skill"]]


routes = [
    Route(name=skill["name"], utterances=[f"{skill['name']}: {skill['description']}", *skill["examples"][:limit]])
    for skill in skills
]
texts = [text for route in routes for text in route.utterances] + [case["text"] for case in cases]
vectors = {
    model: dict(zip(texts, SentenceTransformer(model).float().encode(texts, normalize_embeddings=True)))
    for model in (ENGLISH, MULTILINGUAL)
}


class Joined(DenseEncoder):
    name: str = "joined"
    models: list[str]

    def __call__(self, docs):
        return [np.hstack([vectors[model][doc] for model in self.models]).tolist() for doc in docs]


for models in ([ENGLISH], [ENGLISH, MULTILINGUAL]):
    for aggregation in ("mean", "sum", "max"):
        router = IndexedRouter(Joined(models=models), routes, aggregation=aggregation)
        right = sum(router(case["text"], threshold=0).name == case["skill"] for case in cases)
        print(json.dumps({"encoders": len(models), "aggregation": aggregation, "top1": round(right / len(cases), 4)}))
