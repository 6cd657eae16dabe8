"""Follow a fact through the stages. The first one that lost or changed it is to blame."""
