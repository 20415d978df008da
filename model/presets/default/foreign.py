"""An encoder that is not shaped like BERT, run as transformers runs it."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor, nn

from model.settings import SPEAKERS, TransformerSettings


class ForeignTransformer(nn.Module):
    """It cannot be cut in two, so all of it is the trunk."""

    trunk_layers = 0

    def __init__(self, settings: TransformerSettings, model: Any) -> None:
        super().__init__()
        self.settings, self.model = settings, model.float()
        embeddings = model.get_input_embeddings().requires_grad_(False)
        self.speakers = nn.Parameter(torch.zeros(SPEAKERS, embeddings.embedding_dim))

    @classmethod
    def rebuild(cls, settings: TransformerSettings, config: dict[str, Any]) -> ForeignTransformer:
        import transformers

        built = transformers.AutoConfig.for_model(**config)
        return cls(settings, transformers.AutoModel.from_config(built, trust_remote_code=False))

    def config(self) -> dict[str, Any]:
        return {k: v for k, v in self.model.config.to_dict().items() if not k.startswith("_")}

    def levels(self) -> list[list[nn.Parameter]]:
        return [list(self.parameters())]

    def trunk(
        self, subwords: Tensor, speakers: Tensor, lengths: list[int], settled: int = 0
    ) -> Tensor:
        embedded = self.model.get_input_embeddings()(subwords) + self.speakers[speakers]
        outputs = [self.model(inputs_embeds=window[None]) for window in embedded.split(lengths)]
        return torch.cat([output.last_hidden_state[0] for output in outputs])

    def top(self, hidden: Tensor, lengths: list[int]) -> Tensor:
        return hidden

    def top_weights(self) -> list[nn.Parameter]:
        return []
