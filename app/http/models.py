"""Routes that describe the emotion models."""

from fastapi import APIRouter

from microexpr.app.http.errors import problems
from microexpr.app.http.service import CurrentService
from microexpr.core.errors import Code, InputError
from microexpr.models.card import Card

router = APIRouter(prefix="/v1/models", tags=["Models"])


@router.get("", summary="List the models", response_description="The starter's card first.")
def list_models(service: CurrentService) -> list[Card]:
    """Pass a card's `name` as `model` to an analysis."""
    return service.analyzer.store.cards()


@router.get(
    "/{name}",
    summary="Show a model's card",
    response_description="What it learned from, what it reads, and how well it did.",
    responses=problems({404: "There is no such model.", 422: "Its file is damaged."}),
)
def show_model(name: str, service: CurrentService) -> Card:
    """Read `validated` and `score` before trusting a model."""
    try:
        return service.analyzer.store.get(name).card
    except InputError as error:
        if error.code is Code.BAD_OPTION:  # Here the name is the address, not an option.
            raise InputError(Code.NOT_FOUND, error.detail) from None
        raise
