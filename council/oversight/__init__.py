"""What watches over the council: second looks, refusals, force and consent."""
