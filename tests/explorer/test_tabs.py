"""What the other browser tests rely on."""

from tests.explorer.tabs import new_tab


def test_a_click_waits_for_the_rest_of_its_page(context, server, built):
    def bring_late(route):
        page.wait_for_timeout(1000)
        route.continue_()

    with new_tab(context) as page:
        page.route("**/BidiComponent.*.js", bring_late)  # what draws the heading
        page.goto(server.address("judge", lattice=built))
        page.get_by_text("Draw a new sample").click()
        assert page.get_by_role("heading", name="Judge").is_visible()
