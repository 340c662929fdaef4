"""The viewer's page."""

from fastapi import APIRouter
from fastapi.responses import RedirectResponse

router = APIRouter()
router.add_api_route("/", lambda: RedirectResponse("docs"), include_in_schema=False)
