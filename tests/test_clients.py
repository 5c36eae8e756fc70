import asyncio
import gc

from groundwire.runtime.clients import Clients


async def test_forgotten_clients_are_closed_before_they_are_collected():
    happened = []

    class Client:
        async def aclose(self):
            happened.append("closed")

        def __del__(self):
            happened.append("collected")

    async with Clients(Client).lent():
        pass
    gc.collect()
    await asyncio.sleep(0.01)
    assert happened == ["closed", "collected"]
