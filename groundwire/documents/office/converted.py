"""The documents of Word 97 to 2003, which LibreOffice saves in today's format."""

import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from groundwire.documents.office import word
from groundwire.documents.parts import File, Part
from groundwire.errors import InputError
from groundwire.runtime.threads import checkpoint

MAX_SECONDS = 120

# A document may link to any address, and LibreOffice would fetch it. It is left only these ways.
_SCHEMES = {
    "file": "File",
    "vnd.sun.star.pkg": "Package",
    "vnd.sun.star.zip": "Package",
    "vnd.sun.star.expand": "Expand",
    "vnd.sun.star.tdoc": "TransientDocuments",
}
_PROVIDERS = "".join(
    f'<node oor:name="{scheme}" oor:op="replace">'
    f'<prop oor:name="ServiceName"><value>com.sun.star.ucb.{name}ContentProvider</value></prop>'
    f'<prop oor:name="URLTemplate"><value>{scheme}</value></prop>'
    '<prop oor:name="Arguments"><value/></prop></node>'
    for scheme, name in _SCHEMES.items()
)
_SETTINGS = f"""<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
<prop oor:name="DisableMacrosExecution"><value>true</value></prop></item>
<item oor:path="/org.openoffice.ucb.Configuration/ContentProviders/Local/SecondaryKeys">
<node oor:name="Office" oor:op="replace"><node oor:name="ProviderData">{_PROVIDERS}</node></node>
</item></oor:items>"""


def read(file: File) -> Iterator[Part]:
    if not (program := shutil.which("soffice")):
        raise InputError(
            f"{file.place} is in the format of Word 2003. Save it as docx, or install LibreOffice "
            "and put soffice on the PATH."
        )
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "user").mkdir()
        (folder / "user" / "registrymodifications.xcu").write_text(_SETTINGS, "utf-8")
        (given := folder / "given.doc").write_bytes(file.content)
        own = f"-env:UserInstallation={folder.as_uri()}"  # An open LibreOffice would take the job.
        task = ["--infilter=MS Word 97", "--convert-to", "docx", "--outdir", name, str(given)]
        _run([program, own, "--headless", *task])
        if not (saved := given.with_suffix(".docx")).exists():
            raise InputError(
                f"LibreOffice cannot open {file.place}: it is damaged, or needs a password. "
                "Save it as docx."
            )
        content = saved.read_bytes()
    yield from word.read(file._replace(content=content))


def _run(command: list[str]) -> None:
    deadline, quiet = time.monotonic() + MAX_SECONDS, subprocess.DEVNULL
    with psutil.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet) as process:
        try:
            while process.poll() is None:
                checkpoint()
                if time.monotonic() > deadline:
                    raise OverflowError(f"LibreOffice takes over {MAX_SECONDS} seconds for it")
                time.sleep(0.05)
        finally:
            with suppress(psutil.Error):  # The program is a launcher, and its child does the work.
                for each in (*process.children(recursive=True), process):
                    each.kill()
