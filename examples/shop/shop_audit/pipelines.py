from seoaudit.api import PageItem


class PricePipeline:
    """Exports each product's price, and reports one that differs from the price that search engines are told."""

    def process_item(self, item: PageItem) -> PageItem:
        shown, told = item.css(".price"), item.css("meta[itemprop=price]")
        if shown:
            item["price"] = float(shown[0].text().strip("€$£ "))
            if told and float(told[0].attrs["content"]) != item["price"]:
                item.add_finding("price-mismatch", "error", shown=item["price"], markup=told[0].attrs["content"])
        return item
