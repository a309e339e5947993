"""What a model's server would read as a control token, if it stood in a message."""

import re

# <|im_end|>, <｜User｜>, <think>, </s>, <start_of_turn>, <<SYS>>, [INST], [/TOOL_CALLS]
MARKER_START = re.compile(r"<(?=[|｜]|/?[\w:▁]+[|>])|\[(?=/?[A-Z_]{3,}\]|gMASK\])")
