"""A second way to read a response, for servers that libcurl refuses and browsers accept.

A header line without a colon, a Content-Length that is no number or a blank line before the
status all end a libcurl transfer. Here libcurl only connects, and the reply is read as raw bytes.
"""

import selectors

import pycurl

from crawlsift.fetch.exchange import Exchange

_QUIET_SECONDS = 0.25


def repeat_leniently(exchange: Exchange, handle: pycurl.Curl) -> None:
    """Send an exchange's request again on an aimed handle, and conclude it. This blocks."""
    exchange.begin(exchange.seconds_left)
    exchange.request_head = exchange.request_head.removesuffix(b"\r\n")
    exchange.request_head += b"Connection: close\r\n\r\n"
    # libcurl cannot leave a share while it holds a raw connection, and pycurl then aborts the
    # process on closing the handle. The request already has its cookies.
    handle.unsetopt(pycurl.SHARE)
    handle.setopt(pycurl.CONNECT_ONLY, True)
    try:
        handle.perform()
        with selectors.DefaultSelector() as selector:
            selector.register(handle.getinfo(pycurl.ACTIVESOCKET), selectors.EVENT_READ)
            handle.send(exchange.request_head)
            _read_reply(exchange, handle, selector)
    except pycurl.error as error:
        exchange.conclude(*error.args)
    except BlockingIOError:
        exchange.conclude(pycurl.E_SEND_ERROR, "the server does not take the request")
    else:
        exchange.conclude()
    finally:
        handle.close()


def _read_reply(exchange: Exchange, handle: pycurl.Curl, selector: selectors.BaseSelector) -> None:
    while exchange.seconds_left > 0:
        try:
            data = handle.recv(2**17)
        except BlockingIOError:
            # Such servers may also ignore "Connection: close".
            if not selector.select(_QUIET_SECONDS) and exchange.has_whole_response():
                return
        else:
            if not data or not exchange.receive(data):
                return
    raise pycurl.error(pycurl.E_OPERATION_TIMEDOUT, "the exchange took too long")
