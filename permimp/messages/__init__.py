"""Codes and facts, and the catalogues that turn them into words."""

from permimp.messages.catalogue import LANGUAGES, Language, Message, say, system_language
from permimp.messages.errors import InputError, refuse

__all__ = ["LANGUAGES", "InputError", "Language", "Message", "refuse", "say", "system_language"]
