"""The Python package semantic-router on a data set, with Skillbot's two encoders and with the English one alone.

pip install semantic-router sentence-transformers
python test/bench/semantic_router_bench.py FOLDER [EXAMPLES]
"""

import json
import sys
from functools import cache
from pathlib import Path

import numpy as np
from semantic_router import Route, SemanticRouter
from semantic_router.encoders import DenseEncoder
from sentence_transformers import SentenceTransformer

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "ibm-granite/granite-embedding-107m-multilingual"

folder = Path(sys.argv[1])
limit = int(sys.argv[2]) if len(sys.argv) > 2 else None
skills = json.loads((folder / "skills.json").read_text())
cases = [case for case in map(json.loads, (folder / "dev.jsonl").read_text().splitlines()) if case["skill"]]


@cache
def encode(model, texts):
    return SentenceTransformer(model).float().encode(list(texts), normalize_embeddings=True)


class Joined(DenseEncoder):
    name: str = "joined"
    models: list[str]

    def __call__(self, docs):
        return np.hstack([encode(model, tuple(docs)) for model in self.models]).tolist()


for models in ([ENGLISH], [ENGLISH, MULTILINGUAL]):
    encoder = Joined(models=models, score_threshold=0)
    routes = [
        Route(name=skill["name"], utterances=[f"{skill['name']}: {skill['description']}", *skill["examples"][:limit]])
        for skill in skills
    ]
    router = SemanticRouter(encoder=encoder, routes=routes, auto_sync="local")
    vectors = encoder([case["text"] for case in cases])
    for aggregation in ("mean", "sum", "max"):
        router.aggregation_method = router._set_aggregation_method(aggregation)
        right = sum(router(vector=vector).name == case["skill"] for vector, case in zip(vectors, cases))
        print(json.dumps({"encoders": len(models), "aggregation": aggregation, "top1": round(right / len(cases), 4)}))
