"""Prints what timm and transformers make of a generated picture, for encoder_test.cc.

usage: python make_references.py > references.txt   (needs torch, timm and transformers)

A line has a name, then 16 evenly spaced elements of one output.
"""

import timm
import torch
import transformers


def picture(side: int) -> torch.Tensor:
    """The same as ReferencePicture() in encoder_test.cc, standardised."""
    y, x = torch.meshgrid(torch.arange(side), torch.arange(side), indexing="ij")
    red = (x + y) * 255 // (2 * side)
    green = torch.where((x // 24 + y // 16) % 2 == 0, 200, 60)
    blue = (x * x + 3 * y * y) // 64 % 256
    mean = torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1)
    deviation = torch.tensor([0.229, 0.224, 0.225]).view(3, 1, 1)
    return ((torch.stack([red, green, blue]) / 255 - mean) / deviation)[None]


def show(name: str, output: torch.Tensor) -> None:
    flat = output.flatten()
    print(name, *(f"{flat[i * (len(flat) - 1) // 15]:.5f}" for i in range(16)))


@torch.no_grad()
def main() -> None:
    fast = timm.create_model("mobilenetv4_conv_small.e2400_r224_in1k", pretrained=True).eval()
    x = fast.bn1(fast.conv_stem(picture(192)))
    for stage, block in enumerate(fast.blocks):
        x = block(x)
        if 1 <= stage <= 3:
            show(f"fast_map{stage - 1}", x)
    show("fast_embedding", fast.forward_head(x, pre_logits=True))

    accurate = transformers.AutoModel.from_pretrained(
        "facebook/dinov2-small", use_kernels=False
    ).eval()
    states = accurate(picture(224), output_hidden_states=True).hidden_states
    for index, block in enumerate((4, 8, 12)):
        show(f"accurate_map{index}", accurate.layernorm(states[block])[0, 1:].T)
    show("accurate_embedding", accurate.layernorm(states[12])[0, 0])


if __name__ == "__main__":
    main()
