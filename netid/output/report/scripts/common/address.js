// The reader's choice in the page's address, so that it survives a reload, can be sent, and has a Back.

// While the reader is `typing`, the whole word is one step of the history.
function remember(parameters, typing = false) {
  const hash = String(new URLSearchParams(parameters));
  if (hash === location.hash.slice(1)) return;
  history[typing && history.state?.typing ? "replaceState" : "pushState"]({ typing }, "", `#${hash}`);
}

// Call `restore` with the address's parameters, now and whenever the browser goes to another.
function followAddress(restore) {
  const follow = () => restore(new URLSearchParams(location.hash.slice(1)));
  addEventListener("popstate", follow);
  // A jump to a section must not take the choice out of the address.
  for (const anchor of document.querySelectorAll("nav a")) {
    anchor.onclick = (event) => {
      event.preventDefault();
      history.pushState(null, "");
      byId(anchor.hash.slice(1)).scrollIntoView();
    };
  }
  follow();
}
