// Words that show their meaning when they are pressed. The meanings are in the page's last section.

const MEANINGS = new Map(
  [...document.querySelectorAll("#words dt")].map((dt) => [dt.textContent, dt.nextSibling.textContent]),
);
const WORD = new RegExp(`\\b(${[...MEANINGS.keys()].join("|")})\\b`, "i");

const term = (word) => element("a", word, { className: "term", href: "#words" });

// Text, with a term for each word that has a meaning.
const explained = (text) => text.split(WORD).map((part, index) => (index % 2 ? term(part) : part));

function connectWords() {
  for (const note of document.querySelectorAll(".note")) note.replaceChildren(...explained(note.textContent));
  const dialog = byId("meaning-of");
  addEventListener("click", (event) => {
    const word = event.target.closest(".term")?.textContent.toLowerCase();
    if (!word) return;
    event.preventDefault();
    dialog.querySelector("h2").textContent = word;
    dialog.querySelector("p").textContent = MEANINGS.get(word);
    dialog.showModal();
  });
}
