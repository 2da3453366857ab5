"""SmolVLM's published weights as the two GGUF files of llama.cpp: a language model and a projector."""

import json

import gguf
import numpy as np
from gguf import MODEL_ARCH, GGMLQuantizationType

LONGEST_EDGE_PX = 512
"""One pass of the vision encoder for each picture. The publisher's 2048 would take seventeen."""
_PUBLISHED_PREFIX = "model.text_model."


def convert(source, text_path, vision_path):
    def document(name):
        return json.loads((source / f"{name}.json").read_text(encoding="utf-8"))

    config, weights = document("config"), dict(_safetensors(source / "model.safetensors"))
    seeing = {
        name: weights.pop(name) for name in list(weights) if "vision_model" in name or "connector" in name
    }

    writer = gguf.GGUFWriter(text_path, "llama")
    _describe_text(writer, config["text_config"])
    _describe_tokens(writer, document("tokenizer"), document("chat_template")["chat_template"])
    _write(writer, _text_tensors(weights, config["text_config"]))

    writer = gguf.GGUFWriter(vision_path, "clip")
    _describe_vision(writer, config, document("preprocessor_config"))
    names = gguf.get_tensor_name_map(MODEL_ARCH.MMPROJ, config["vision_config"]["num_hidden_layers"])
    _write(writer, ((_renamed(names, name), values) for name, values in seeing.items()))


def _safetensors(path):
    with path.open("rb") as file:
        index = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        data = memoryview(file.read())
    index.pop("__metadata__", None)
    for name, entry in index.items():
        if entry["dtype"] != "BF16":
            raise ValueError(f"{name} is {entry['dtype']}; only bfloat16 is converted")
        stored = np.frombuffer(data[slice(*entry["data_offsets"])], np.uint8)
        yield name, gguf.dequantize(stored, GGMLQuantizationType.BF16).reshape(entry["shape"])


def _text_tensors(weights, config):
    names = gguf.get_tensor_name_map(MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    size = config["head_dim"]
    # llama.cpp rotates neighbouring rows of a head; the checkpoint pairs row i with row i + size / 2.
    paired = np.arange(size) // 2 + np.arange(size) % 2 * (size // 2)
    for name, values in weights.items():
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            values = values[(np.arange(0, len(values), size)[:, None] + paired).ravel()]
        yield _renamed(names, name.replace(_PUBLISHED_PREFIX, "model.")), values


def _renamed(names, name):
    return names.get_name(name, try_suffixes=(".weight", ".bias"))


def _write(writer, tensors):
    eight_bit = GGMLQuantizationType.Q8_0
    for name, values in tensors:
        if values.ndim == 2 and not name.startswith("v.position_embd"):
            writer.add_tensor(name, gguf.quantize(values, eight_bit), raw_dtype=eight_bit)
        else:
            writer.add_tensor(name, values)
    for step in (writer.write_header_to_file, writer.write_kv_data_to_file, writer.write_tensors_to_file):
        step()
    writer.close()


def _add(writer, **fields):
    for name, value in fields.items():
        getattr(writer, f"add_{name}")(value)


def _describe_text(writer, config):
    _add(
        writer,
        context_length=config["max_position_embeddings"],
        block_count=config["num_hidden_layers"],
        embedding_length=config["hidden_size"],
        feed_forward_length=config["intermediate_size"],
        head_count=config["num_attention_heads"],
        head_count_kv=config["num_key_value_heads"],
        layer_norm_rms_eps=config["rms_norm_eps"],
        rope_dimension_count=config["head_dim"],
        rope_freq_base=config["rope_theta"],
    )


def _describe_tokens(writer, tokenizer, chat_template):
    special = {each["id"]: each["content"] for each in tokenizer["added_tokens"]}
    by_id = {number: token for token, number in tokenizer["model"]["vocab"].items()} | special
    tokens = [by_id[number] for number in range(len(by_id))]
    kinds = gguf.TokenType
    _add(
        writer,
        tokenizer_model="gpt2",
        tokenizer_pre="smollm",
        token_list=tokens,
        token_types=[kinds.CONTROL if number in special else kinds.NORMAL for number in range(len(tokens))],
        token_merges=[
            " ".join(pair) if isinstance(pair, list) else pair for pair in tokenizer["model"]["merges"]
        ],
        bos_token_id=tokens.index("<|im_start|>"),
        eos_token_id=tokens.index("<end_of_utterance>"),
        add_bos_token=False,
        chat_template=chat_template,
    )


def _describe_vision(writer, config, preprocessor):
    encoder = config["vision_config"]
    _add(
        writer,
        clip_projector_type="idefics3",
        clip_has_vision_encoder=True,
        vision_use_gelu=True,
        vision_preproc_image_size=LONGEST_EDGE_PX,
        vision_image_mean=preprocessor["image_mean"],
        vision_image_std=preprocessor["image_std"],
        vision_image_size=encoder["image_size"],
        vision_patch_size=encoder["patch_size"],
        vision_block_count=encoder["num_hidden_layers"],
        vision_head_count=encoder["num_attention_heads"],
        vision_embedding_length=encoder["hidden_size"],
        vision_feed_forward_length=encoder["intermediate_size"],
        vision_attention_layernorm_eps=encoder["layer_norm_eps"],
        vision_projector_scale_factor=config["scale_factor"],
        vision_projection_dim=config["text_config"]["hidden_size"],
    )
