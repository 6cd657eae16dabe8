"""The web app's files. They hold nobody's data: the app asks /v1 for that, like any other client."""

from importlib.resources import files

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import HTMLResponse

from knowtree.api.access import TheService

# No markup can be made from a string, and nothing is loaded from elsewhere.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:;"
    " base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_FOLDERS = {"app": files("knowtree.api") / "web", "map": files("knowtree.study") / "assets"}
_KINDS = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
_FILES = {
    (folder, file.name): file
    for folder, place in _FOLDERS.items()
    for file in place.iterdir()
    if file.name.rpartition(".")[2] in _KINDS
}

router = APIRouter(include_in_schema=False)


@router.get("/")
def get_app(service: TheService) -> HTMLResponse:
    page = (_FOLDERS["app"] / "index.html").read_text("utf-8")
    page = page.replace("<body>", "<body data-needs-key>") if service.needs_key() else page
    return HTMLResponse(page, headers={"Content-Security-Policy": _POLICY, "Referrer-Policy": "no-referrer"})


@router.get("/static/{folder}/{name}")
async def get_static(folder: str, name: str) -> Response:
    if (file := _FILES.get((folder, name))) is None:
        raise HTTPException(404)
    return Response(file.read_bytes(), media_type=_KINDS[name.rpartition(".")[2]])
