"""Sends a message to an address of any kind that Apprise knows. No address reaches a log or an error."""

import logging
import threading
from enum import StrEnum
from typing import Any
from urllib.parse import quote, urlencode

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.watching.messages import Message

EXAMPLE_ADDRESS = "mailtos://USER:PASSWORD@mail.example.org?to=duty@example.org"
# A judgement. Apprise gives up on a server that is silent for 15 s, but waits for ever on one that only trickles.
_LONGEST_SENDING_SECONDS = 60


class MailSecurity(StrEnum):
    STARTTLS = "starttls"
    SSL = "ssl"
    NONE = "insecure"


def mail_address(security: MailSecurity, server: str, sender: str, to: str, user: str, password: str) -> str:
    """Put the settings of an e-mail account together as an address. `to` may name several, apart by commas."""
    if not (server.strip() and "@" in sender and "@" in to):
        raise ClearwellError(tr("Give the mail server, and the e-mail addresses to send from and to."))
    if password and security is MailSecurity.NONE:
        raise ClearwellError(tr("A password is sent only with encryption. Choose one, or leave the password out."))
    login = f"{quote(user.strip(), safe='')}:{quote(password, safe='')}@" if user.strip() else ""
    # With the server named, Apprise does not choose one of its own for a well-known sender.
    settings = {"smtp": server.strip().partition(":")[0], "from": sender.strip(), "to": to, "mode": security}
    scheme = "mailto" if security is MailSecurity.NONE else "mailtos"
    return f"{scheme}://{login}{server.strip()}?{urlencode(settings, quote_via=quote)}"


def name_address(address: str) -> str:
    """Check an address, and return a name for it that gives no secret away: its service, and any e-mail receivers."""
    [service] = _load(address)
    return ", ".join(_mailboxes(service)) or str(service.service_name)


def mailboxes_of(address: str) -> list[str]:
    """List an e-mail address's receivers. It also loads what sending needs, which takes seconds the first time."""
    [service] = _load(address)
    return _mailboxes(service)


def send_message(address: str, message: Message, mailbox: str = "") -> None:
    """Send to all that an address names, or to one of its mailboxes."""
    sender, outcome = _load(address), []
    if mailbox:
        sender[0].targets = [each for each in sender[0].targets if each[1] == mailbox]
    sending = threading.Thread(
        target=lambda: outcome.append(sender.notify(message.body, message.title, body_format="text")), daemon=True
    )
    sending.start()
    sending.join(_LONGEST_SENDING_SECONDS)
    if not any(outcome):
        raise ClearwellError(tr("The message was not sent. Check the address, its password and the network."))


def _mailboxes(service: Any) -> list[str]:
    import apprise.plugins.email

    receivers = service.targets if isinstance(service, apprise.plugins.email.NotifyEmail) else ()
    return list(dict.fromkeys(mailbox for _, mailbox in receivers))


def _load(address: str) -> Any:
    import apprise

    for library in ("apprise", "urllib3"):  # their warnings quote addresses
        logging.getLogger(library).setLevel(logging.CRITICAL + 1)
    # With no address for its logo, a message makes no receiver fetch one from the internet.
    look = apprise.AppriseAsset(
        app_id="Clearwell", app_desc="Clearwell", app_url="", image_url_mask="", image_url_logo=""
    )
    service = apprise.Apprise.instantiate(address.strip(), asset=look)
    if service is None:
        raise ClearwellError(
            tr("That is no address that messages can go to. E-mail looks like {example}", example=EXAMPLE_ADDRESS)
        )
    sender = apprise.Apprise(asset=look)
    sender.add(service)
    return sender
