"""Asks a server for a status, as `ajar doctor` does of models and of Discord."""

from ajar.house.errors import AjarError

ANSWER_SECONDS = 10


async def status_of(url: str, headers: dict[str, str], key: str) -> int:
    return (await answer_of(url, headers, key))[0]


async def answer_of(url: str, headers: dict[str, str], key: str) -> tuple[int, bytes]:
    """Its status and body. `key` is the setting that holds the address."""
    import httpx  # slow to import

    host = httpx.URL(url).netloc.decode()
    try:
        async with httpx.AsyncClient(timeout=ANSWER_SECONDS) as client:
            response = await client.get(url, headers=headers)
        status, body = response.status_code, response.content
    except httpx.HTTPError as error:
        cause = str(error) or type(error).__name__
        raise AjarError(f"Cannot reach {host} ({cause}). Check that it is up, and {key}.") from None
    if status >= 500 and status != 501:  # a server need not list its models
        raise AjarError(f"{host} answers HTTP {status}. Try again later, or see its log.")
    return status, body
