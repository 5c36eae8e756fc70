"""An Outlook message, written as a compound file with all its streams in the small store."""

import struct

END, FREE = 0xFFFFFFFE, 0xFFFFFFFF


def message(subject, body, attached):
    """`attached` maps names to contents."""
    root = _storage(struct.pack("<8x4I8x", 0, 0, 0, len(attached)), {0x37: subject, 0x1000: body})
    for number, (name, content) in enumerate(attached.items()):
        by_value = struct.pack("<8xHHIQ", 3, 0x3705, 6, 1)
        root[f"__attach_version1.0_#{number:08X}"] = _storage(
            by_value, {0x3707: name, 0x3701: content}
        )
    return _compound(root)


def _storage(properties, values):
    streams = {}
    for tag, value in values.items():
        kind, content = (
            (0x102, value) if isinstance(value, bytes) else (0x1F, value.encode("utf-16-le"))
        )
        properties += struct.pack("<HHIQ", kind, tag, 6, len(content))
        streams[f"__substg1.0_{tag:04X}{kind:04X}"] = content
    return streams | {"__properties_version1.0": properties}


def _compound(root):
    entries, small, small_chains = [], bytearray(), []

    def add(name, item):
        entries.append(
            entry := {"name": name, "kind": 1, "next": FREE, "child": FREE, "at": 0, "size": 0}
        )
        number = len(entries) - 1
        if isinstance(item, dict):
            for child in [add(*each) for each in item.items()]:
                entries[child]["next"], entry["child"] = entry["child"], child
        else:
            entry |= {"kind": 2, "at": _stored(item, small, small_chains, 64), "size": len(item)}
        return number

    add("Root Entry", root)
    sectors, chains = bytearray(512), [0xFFFFFFFD]
    entries[0] |= {"kind": 5, "at": _stored(small, sectors, chains, 512), "size": len(small)}
    listed = b"".join(
        struct.pack(
            "<64sHBB3I36xIQ",
            *(e["name"].encode("utf-16-le"), 2 * len(e["name"]) + 2, e["kind"], 1),
            *(FREE, e["next"], e["child"], e["at"], e["size"]),
        )
        for e in entries
    )
    directory, small_table = (
        _stored(e, sectors, chains, 512) for e in (listed, _table(small_chains))
    )
    sectors[:512] = _table(chains)
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H10x8I", 0x3E, 3, 0xFFFE, 9, 6, 1, directory, 0, 4096, small_table, 1, END, 0
    )
    return header + _table([0])[:436] + bytes(sectors)


def _stored(content, store, chains, size):
    first, count = len(chains), -(-len(content) // size)
    store += bytes(content).ljust(count * size, b"\0")
    chains += [*range(first + 1, first + count), END]
    return first


def _table(chains):
    return struct.pack("<128I", *chains, *[FREE] * (128 - len(chains)))
