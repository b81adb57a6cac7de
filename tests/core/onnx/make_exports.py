"""Exports a very narrow timm ResNet with seeded random weights, as a user would a real one.

usage: python make_exports.py   (needs torch, timm and onnxscript)

maps.onnx gives five maps, at a fixed size, and keeps its weights in maps.onnx.data.
vector.onnx gives one vector, at any size. The numbers printed are for onnx_test.cc.
"""

from pathlib import Path

import onnx
import timm
import torch

HERE = Path(__file__).parent


def export(name: str, *, any_size: bool, **options: object) -> None:
    torch.manual_seed(0)
    narrow = {"channels": (8, 8, 16, 16), "stem_width": 8, "zero_init_last": False}
    network = timm.create_model("resnet10t", **narrow, **options).eval()
    free = torch.export.Dim.AUTO
    path = HERE / f"{name}.onnx"
    torch.onnx.export(
        network,
        (torch.zeros(2 if any_size else 1, 3, 128, 160),),
        path,
        external_data=not any_size,
        dynamic_shapes=({0: free, 2: free, 3: free},) if any_size else None,
        verbose=False,
    )
    # The exporter notes where on this computer each node's source code is.
    saved = onnx.load(path, load_external_data=False)
    for node in saved.graph.node:
        node.ClearField("metadata_props")
    path.write_bytes(saved.SerializeToString())

    mean, deviation = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])
    orange = (torch.tensor([250, 120, 10]) / 255 - mean) / deviation
    output = network(orange.view(1, 3, 1, 1).expand(1, 3, 128, 128 if any_size else 160))
    print(name, (output if any_size else output[-1].mean((2, 3)))[0, :4].tolist())


if __name__ == "__main__":
    export("maps", any_size=False, features_only=True)
    export("vector", any_size=True, num_classes=0)
