import pytest

from seoaudit.addresses import look_up, reach

REACH = {
    "public": "8.8.8.8 172.32.0.1 2606:4700::1 ::ffff:8.8.8.8 64:ff9b::808:808",
    "private": "127.0.0.1 0.0.0.0 10.0.0.1 172.16.0.1 192.168.1.1 100.64.0.1 ::1 :: fd00::1 fec0::1 "
    "::ffff:127.0.0.1 ::127.0.0.1 64:ff9b::a00:1 2002:7f00:1::",
    "never": "169.254.169.254 fe80::1 fe80::1%eth0 ::ffff:169.254.169.254 64:ff9b::a9fe:a9fe 224.0.0.1 ff02::1 "
    "fd00:ec2::254 100.100.100.200 168.63.129.16",
}


@pytest.mark.parametrize(("address", "expected"), [(a, kind) for kind, text in REACH.items() for a in text.split()])
def test_an_address_is_classed_by_where_it_leads(address, expected):
    assert reach(address) == expected


@pytest.mark.parametrize("address", ["127.0.0.1", "::1"])
def test_an_address_needs_no_look_up(address):
    assert look_up(address) == [address]
