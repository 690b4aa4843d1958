from seoaudit.settings import *  # noqa: F403

ITEM_PIPELINES = {"shop_audit.pipelines.PricePipeline": 500}
SEOAUDIT_RULE_MODULES = ["shop_audit.catalogue"]
