<main><h1>Holdall</h1></main>
